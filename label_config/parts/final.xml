<Choices name="final" toName="abstract" choice="multiple">
  <Choice value="Final decision" hotkey="s" hint="Tick only to settle a conflict between two reviewers."/>
</Choices>
