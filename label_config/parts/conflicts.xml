<View>
  <Style/>
  <View className="companion">
    <View className="record">
      <View className="question"><Text name="question" value="$question"/></View>
      <Header name="heading" value="$title" size="3"/>
      <View className="citation"><Header value="$citation" size="5"/></View>
      <View className="notice"><Header value="$notice" size="5"/></View>
      <View className="abstract"><Text name="abstract" value="$abstract"/></View>
    </View>
    <View className="verdict">
      <Header value="The votes" size="5"/>
      <View className="votes"><Text name="votes" value="$votes"/></View>
      <Header value="Settle as" size="5"/>
      <Choices name="decision" toName="abstract" choice="single-radio" required="true" requiredMessage="Choose Include, Exclude, Maybe or Duplicate first.">
        <Choice value="Include" hotkey="i"/>
        <Choice value="Exclude" hotkey="e"/>
        <Choice value="Maybe" hotkey="m"/>
        <Choice value="Duplicate" hotkey="d"/>
      </Choices>
      <Choices name="reason" toName="abstract" value="$reasons" choice="multiple" visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="Exclude"/>
      <TextArea name="note" toName="abstract" placeholder="Note (optional)" rows="1" editable="true" maxSubmissions="1"/>
      <View className="criteria">
        <Header value="Criteria" size="5"/>
        <Text name="criteria" value="$criteria"/>
      </View>
    </View>
  </View>
</View>
