<View className="litscreen-suggestion">
  <Style>.litscreen-suggestion form { display: none; }</Style>
  <TextArea name="suggestion" toName="abstract" editable="false" maxSubmissions="1"/>
</View>
