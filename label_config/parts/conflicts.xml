<View>
  <Style>
    .settling { display: flex; flex-wrap: wrap; gap: 12px 28px; align-items: flex-start; }
    .record { flex: 9 1 420px; min-width: 0; }
    .settling .lsf-richtext__container { padding: 0; }
    .question { padding: 4px 12px; font-weight: 600; border-left: 4px solid #4c5fa9; background: rgba(76, 95, 169, 0.1); }
    .record h2 { margin: 10px 0 4px !important; font-size: 20px; line-height: 1.3; }
    .citation h4 { margin: 0 0 10px !important; font-size: 13px; font-weight: 400; line-height: 1.4; opacity: 0.7; }
    .notice h4 { padding: 8px 12px; font-size: 15px; font-weight: 500; border-radius: 6px; background: rgba(240, 170, 0, 0.2); }
    .notice h4:empty, .citation h4:empty { display: none; }
    .abstract, .abstract .lsf-richtext__container { font-size: 16px; line-height: 1.5; }
    .record h2, .abstract .lsf-richtext__line { width: 100%; unicode-bidi: plaintext; }
    .verdict { flex: 1 1 260px; min-width: 0; }
    .verdict h4 { margin: 8px 0 4px !important; font-size: 12px; letter-spacing: 0.05em; text-transform: uppercase; opacity: 0.7; }
    .votes { padding: 8px 12px; border-radius: 6px; background: rgba(200, 69, 60, 0.1); overflow-wrap: anywhere; }
    .votes .lsf-richtext__container, .criteria .lsf-richtext__container { font-size: 14px; line-height: 1.45; }
    /* Label Studio's side panel lists the highlights once more, and takes a quarter of the width. */
    .lsf-editor .lsf-sidepanels { padding: 0 !important; }
    .lsf-sidepanels__wrapper { display: none !important; }
    /* The arrow keys, the space bar and Page Down scroll only the page itself. */
    :is(html, body, div):has(.lsf-root_mode_labelstream), .lsf-root_mode_labelstream, .lsf-root_mode_labelstream div:has(.record) { height: auto !important; max-height: none !important; overflow: visible !important; }
    .lsf-root_mode_labelstream .lsf-main-view { min-height: calc(100vh - 98px); }
    .lsf-root_mode_labelstream .lsf-bottombar { position: sticky; bottom: 0; z-index: 10; }
  </Style>
  <View className="settling">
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
