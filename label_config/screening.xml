<View>
  <Style>
    .screening { display: flex; flex-wrap: wrap; gap: 12px 28px; align-items: flex-start; }
    .record { flex: 9 1 420px; min-width: 0; }
    .screening .lsf-richtext__container { padding: 0; }
    .question { padding: 4px 12px; font-weight: 600; border-left: 4px solid #4c5fa9; background: rgba(76, 95, 169, 0.1); }
    .record h2 { margin: 10px 0 4px !important; font-size: 20px; line-height: 1.3; }
    .citation h4 { margin: 0 0 10px !important; font-size: 13px; font-weight: 400; line-height: 1.4; opacity: 0.7; }
    .notice h4 { padding: 8px 12px; font-size: 15px; font-weight: 500; border-radius: 6px; background: rgba(240, 170, 0, 0.2); }
    .notice h4:empty, .citation h4:empty { display: none; }
    .suggestion form { display: none; }
    .suggestion { white-space: pre-line; }
    .abstract, .abstract .lsf-richtext__container { font-size: 16px; line-height: 1.5; }
    .record h2, .abstract .lsf-richtext__line { width: 100%; unicode-bidi: plaintext; }
    .verdict { flex: 1 1 230px; position: sticky; top: 0; }
    .verdict h4 { margin: 8px 0 4px !important; font-size: 12px; letter-spacing: 0.05em; text-transform: uppercase; opacity: 0.7; }
    .criteria .lsf-richtext__container { margin-bottom: 6px; font-size: 14px; line-height: 1.45; }
    /* Label Studio would drop a note that was only typed, so it cannot be left until it is added. */
    body:has(.note form input:not(:placeholder-shown)) :is([data-testid=prev-task], [data-testid=next-task], [aria-label=skip-task]) { pointer-events: none; opacity: 0.3; }
    .note [data-testid=textarea-counts] { display: none; }
    .note form:has(input:placeholder-shown) [data-testid=textarea-submit-section] { display: none; }
    .note [data-testid=textarea-submit-section]::before { content: "Not saved yet. Press Enter or"; font-size: 13px; color: #b3261e; }
    /* The tab of a task opened from the table would show its place in the queue as a percentage. */
    .lsf-annotation-button__info span[title^=Prediction] { display: none; }
    /* Label Studio's side panel lists the highlights once more, and takes a quarter of the width. */
    .lsf-editor .lsf-sidepanels { padding: 0 !important; }
    .lsf-sidepanels__wrapper { display: none !important; }
    /* The arrow keys, the space bar and Page Down scroll only the page itself. */
    :is(html, body, div):has(.lsf-root_mode_labelstream), .lsf-root_mode_labelstream, .lsf-root_mode_labelstream div:has(.record) { height: auto !important; max-height: none !important; overflow: visible !important; }
    .lsf-root_mode_labelstream .lsf-main-view { min-height: calc(100vh - 98px); }
    .lsf-root_mode_labelstream .verdict { top: 56px; }
    .lsf-root_mode_labelstream .lsf-bottombar { position: sticky; bottom: 0; z-index: 10; }
  </Style>
  <View className="screening">
    <View className="record">
      <View className="question">
        <Text name="question" value="Review question: write yours here"/>
      </View>
      <Header name="heading" value="$title" size="3"/>
      <!-- These two have no name, so Label Studio accepts tasks that lack their fields. -->
      <View className="citation"><Header value="$citation" size="5"/></View>
      <View className="notice"><Header value="$notice" size="5"/></View>
      <View className="suggestion">
        <TextArea name="suggestion" toName="abstract" editable="false" maxSubmissions="1"/>
      </View>
      <View className="abstract">
        <Text name="abstract" value="$abstract" granularity="word"/>
      </View>
      <View className="legend">
        <Labels name="evidence" toName="abstract">
          <Label value="For" background="#2e9e4f" hotkey="f"/>
          <Label value="Against" background="#e0533d" hotkey="a"/>
        </Labels>
      </View>
    </View>
    <View className="verdict">
      <Header value="Decision" size="5"/>
      <Choices name="decision" toName="abstract" choice="single-radio" required="true" requiredMessage="Choose Include, Exclude, Maybe or Duplicate first.">
        <Choice value="Include" hotkey="i"/>
        <Choice value="Exclude" hotkey="e"/>
        <Choice value="Maybe" hotkey="m"/>
        <Choice value="Duplicate" hotkey="d"/>
      </Choices>
      <View visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="Exclude">
        <Header value="Reason (optional)" size="5"/>
        <Choices name="reason" toName="abstract" choice="multiple" visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="Exclude">
          <Choice value="Wrong population" hotkey="1"/>
          <Choice value="Wrong intervention" hotkey="2"/>
          <Choice value="Wrong comparator" hotkey="3"/>
          <Choice value="Wrong outcome" hotkey="4"/>
          <Choice value="Wrong study design" hotkey="5"/>
          <Choice value="Off topic" hotkey="6"/>
        </Choices>
      </View>
      <View className="note">
        <TextArea name="note" toName="abstract" placeholder="Note (optional)" showSubmitButton="true" rows="1" editable="true" maxSubmissions="1"/>
      </View>
      <View className="criteria">
        <Header value="Criteria" size="5"/>
        <Text name="criteria" value="None given."/>
      </View>
    </View>
  </View>
</View>
