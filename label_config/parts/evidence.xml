<View className="litscreen-evidence">
  <Labels name="evidence" toName="abstract">
    <Label value="For" background="#2e9e4f" hotkey="f"/>
    <Label value="Against" background="#e0533d" hotkey="a"/>
  </Labels>
</View>
