<Labels name="pico" toName="abstract">
  <Label value="Population" background="#4c8bf5" hotkey="q"/>
  <Label value="Intervention" background="#a142f4" hotkey="w"/>
  <Label value="Comparator" background="#12b5cb" hotkey="c"/>
  <Label value="Outcome" background="#f9ab00" hotkey="o"/>
</Labels>
