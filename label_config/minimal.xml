<View>
  <Text name="question" value="Review question: write yours here"/>
  <Header name="heading" value="$title" size="3"/>
  <Text name="abstract" value="$abstract"/>
  <Choices name="decision" toName="abstract" choice="single-radio" required="true" showInline="true">
    <Choice value="Include" hotkey="i"/>
    <Choice value="Exclude" hotkey="e"/>
  </Choices>
</View>
