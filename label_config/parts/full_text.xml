<View>
  <Style/>
  <View className="companion">
    <View className="record">
      <View className="question"><Text name="question" value="$question"/></View>
      <Header name="heading" value="$title" size="3"/>
      <View className="citation"><Header value="$citation" size="5"/></View>
      <View className="notice"><Header value="$notice" size="5"/></View>
      <View className="links"><HyperText name="links" value="$links" inline="true" clickableLinks="true" selectionEnabled="false"/></View>
      <View className="abstract"><Text name="abstract" value="$abstract"/></View>
    </View>
    <View className="verdict">
      <Header value="On the full text" size="5"/>
      <Choices name="decision" toName="abstract" choice="single-radio" required="true" requiredMessage="Choose Include, Exclude or Not retrieved first.">
        <Choice value="Include" hotkey="i"/>
        <Choice value="Exclude" hotkey="e"/>
        <Choice value="Not retrieved" hotkey="n"/>
      </Choices>
      <View visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="Exclude">
        <Header value="The first reason that applies" size="5"/>
        <Choices name="reason" toName="abstract" value="$reasons" choice="single-radio" required="true" requiredMessage="Choose one reason for excluding it." visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="Exclude"/>
      </View>
      <TextArea name="note" toName="abstract" placeholder="Note (optional)" rows="1" editable="true" maxSubmissions="1"/>
      <View className="criteria">
        <Header value="Criteria" size="5"/>
        <Text name="criteria" value="$criteria"/>
      </View>
    </View>
  </View>
</View>
