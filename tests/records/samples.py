"""Two invented publications, as each database would export them."""

import io
import zipfile

import xlsxwriter
from openpyxl import Workbook

TITLE = "Ginger for nausea after knee surgery: a randomised trial"
ABSTRACT = (
    "BACKGROUND: Nausea delays discharge. METHODS: We gave 120 adults ginger or placebo. "
    "RESULTS: Nausea fell by 30% & vomiting by 5%."
)
SECOND = "Acupressure bands in day surgery"
DOI = "10.1000/ginger.7"
_START, _END = ABSTRACT[:36], ABSTRACT[37:]
_XML_ABSTRACT = ABSTRACT.replace("&", "&amp;")

RIS = f"""TY  - JOUR
AU  - Müller, Anna
AU  - Okafor, B.
TI  - {TITLE}
T2  - Journal of Recovery
PY  - 2021/03/04/
VL  - 12
IS  - 3
SP  - 101
EP  - 109
DO  - https://doi.org/{DOI}
AB  - {_START}
{_END}
KW  - ginger
nausea
AD  - A hospital
ER  -

TY  - JOUR
T1  - {SECOND}
ER  -
"""

MEDLINE = f"""
PMID- 101
IS  - 1234-5678 (Print)
VI  - 12
IP  - 3
DP  - 2021 Mar 4
TI  - {TITLE[:28]}
      {TITLE[29:]}
PG  - 101-109
LID - S123 [pii]
LID - {DOI} [doi]
AB  - {_START}
      {_END}
FAU - Müller, Anna
AU  - Müller A
FAU - Okafor, B
AU  - Okafor B
JT  - Journal of Recovery

PMID- 102
TI  - {SECOND}
"""

WOS_PLAIN = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Müller, A
   Okafor, B
TI {TITLE[:28]}
   {TITLE[29:]}
SO Journal of Recovery
AB {_START}
   {_END}
PY 2021
VL 12
IS 3
BP 101
EP 109
DI {DOI}
UT WOS:1
ER

PT J
TI {SECOND}
UT WOS:2
ER

EF
"""

WOS_TAB = (
    "PT\tAU\tTI\tSO\tID\tAB\tPY\tVL\tIS\tBP\tEP\tDI\tUT\n"
    f"J\tMüller, A; Okafor, B\t{TITLE}\tJournal of Recovery\tGINGER\t{ABSTRACT}\t2021\t12\t3"
    f"\t101\t109\t{DOI}\tWOS:1\t\n"
    f"J\t\t{SECOND}\t\t\t\t\t\t\t\t\t\tWOS:2\t\n"
)

ENDNOTE_TAGGED = f"""%0 Journal Article
%A Müller, Anna
%A Okafor, B.
%T {TITLE}
%J Journal of Recovery
%D 2021
%V 12
%N 3
%P 101-109
%R {DOI}
%X {ABSTRACT}

%0 Journal Article
%T {SECOND}
"""

OVID = f"""<1. >
VN  - Ovid Technologies
UI  - 101
AU  - Müller, Anna
AU  - Okafor, B.
TI  - {TITLE}
JN  - Journal of Recovery
YR  - 2021
VO  - 12
IP  - 3
PG  - 101-109
DO  - https://dx.doi.org/{DOI}
AB  - {ABSTRACT}

<2. >
TI  - {SECOND}
"""

OVID_LABELLED = f"""<1>
Authors
  Müller, Anna
  Okafor, B.
Title
  {TITLE}
Source
  Journal of Recovery. 12(3):101-109, 2021 Mar.
Abstract
  {_START}
  {_END}
Digital Object Identifier
  https://dx.doi.org/{DOI}

<2>
Title
  {SECOND}
"""

ERIC = "\n" + (
    MEDLINE.replace("PMID- ", "OWN - ERIC\nOID - EJ").replace("IS  - ", "ISSN - ").lstrip()
)

COCHRANE = f"""Record #1 of 2
ID: CN-1
AU: Müller, A
AU: Okafor, B
TI: {TITLE}
SO: Journal of Recovery
YR: 2021
VL: 12
NO: 3
PG: 101-109
DOI: {DOI}
AB: {ABSTRACT}

Record #2 of 2
ID: CN-2
TI: {SECOND}
"""

REFWORKS = f"""RT Journal Article
A1 Müller, Anna
A1 Okafor, B.
T1 {TITLE}
JF Journal of Recovery
YR 2021
VO 12
IS 3
SP 101
OP 109
DO {DOI}
AB {ABSTRACT}

RT Journal Article
T1 {SECOND}
"""

NOTEEXPRESS = f"""{{Reference Type}}: Journal Article
{{Title}}: {TITLE}
{{Author}}: Müller, Anna;Okafor, B.
{{Journal}}: Journal of Recovery
{{Year}}: 2021
{{Volume}}: 12
{{Issue}}: 3
{{Pages}}: 101-109
{{DOI}}: {DOI}
{{Abstract}}: {ABSTRACT}

{{Reference Type}}: Journal Article
{{Title}}: {SECOND}
"""

PUBMED_ABSTRACTS = f"""1. Journal of Recovery. 2021 Mar;12(3):101-109. doi: {DOI}.

{TITLE}

Müller A(1), Okafor B.

{_START}
{_END}

PMID: 101


2. Journal of Recovery. 2021.

{SECOND}

PMID: 102
"""

EBSCO_XML = (
    '<records><rec><header uiTerm="1"><controlInfo><jinfo><jtl>Journal of Recovery</jtl></jinfo>'
    '<pubinfo><dt year="2021">Mar</dt><vid>12</vid><iid>3</iid></pubinfo><artinfo><ui>1</ui>'
    f'<ui type="doi">{DOI}</ui><ppf>101-109</ppf><tig><atl><i>Ginger</i>{TITLE[6:]}</atl></tig>'
    f"<aug><au>Müller, Anna</au><au>Okafor, B.</au></aug><ab>{_XML_ABSTRACT}</ab></artinfo>"
    f"</controlInfo></header></rec><rec><bkinfo><btl>{SECOND}</btl></bkinfo></rec></records>"
)

PUBMED_XML = f"""<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>101</PMID><Article>
<Journal><JournalIssue><Volume>12</Volume><Issue>3</Issue><PubDate><Year>2021</Year>
<Month>Mar</Month></PubDate></JournalIssue><Title>Journal of Recovery</Title></Journal>
<ArticleTitle><i>Ginger</i>{TITLE[6:]}</ArticleTitle>
<Pagination><MedlinePgn>101-109</MedlinePgn></Pagination>
<Abstract><AbstractText Label="BACKGROUND">Nausea delays discharge.</AbstractText>
<AbstractText Label="METHODS">{_XML_ABSTRACT.partition("METHODS: ")[2]}</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Anna</ForeName></Author>
<Author><LastName>Okafor</LastName><ForeName>B</ForeName></Author></AuthorList>
</Article></MedlineCitation><PubmedData>
<ArticleIdList><ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>102</PMID><Book><BookTitle>{SECOND}</BookTitle></Book>
</BookDocument></PubmedBookArticle>
</PubmedArticleSet>
"""

ENDNOTE_XML = (
    '<?xml version="1.0" encoding="UTF-8" ?><xml><records><record><rec-number>1</rec-number>'
    "<contributors><authors><author><style>Müller, Anna</style></author><author>Okafor, B."
    "</author></authors></contributors><titles><title><style>Ginger</style>"
    f"<style>{TITLE[6:]}</style></title><secondary-title>Journal of Recovery</secondary-title>"
    "</titles><pages>101-109</pages><volume>12</volume><number>3</number><dates><year>2021</year>"
    f"</dates><abstract><style>{_XML_ABSTRACT}</style></abstract>"
    f"<electronic-resource-num>{DOI}</electronic-resource-num></record>"
    f"<record><titles><title>{SECOND}</title></titles></record></records></xml>"
)

BIBTEX = f"""@string{{jr = "Journal of Recovery"}}
@ARTICLE{{Muller2021,
author={{M{{\\"u}}ller, Anna and Okafor, B.}},
Title={{{{Ginger}}{TITLE[6:]}}},
journal=jr,
year=2021,
volume={{12}},
number={{3}},
pages={{101-109}},
doi={{{DOI}}},
funding_text 1={{One}},
funding_details={{Two}},
funding_details={{Three}},
abstract={{{ABSTRACT}}},
}}

@article{{Muller2021, title = "{SECOND}"}}
"""

HEADER = ["Title", "Abstract", "Authors", "Year", "Journal", "Volume", "Issue", "Pages", "DOI"]
ROWS = [
    [
        TITLE,
        ABSTRACT,
        "Müller, Anna; Okafor, B.",
        2021,
        "Journal of Recovery",
        12,
        3,
        "101-109",
        DOI,
    ],
    [SECOND, *[""] * 8],
]


def delimited(delimiter=",", rows=(HEADER, *ROWS)):
    return "".join(delimiter.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def shared_text_workbook(text, rows):
    """As Excel writes it, with a text stored once however many cells show it."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["title", *[text] * rows])
    return content.getvalue()


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


JSONL = (
    f'{{"title": "{TITLE}", "abstract": "{ABSTRACT}", "authors": ["Müller, Anna", "Okafor, B."], '
    f'"year": 2021, "journal": "Journal of Recovery", "volume": "12", "issue": 3, '
    f'"pages": "101-109", "doi": "{DOI}"}}\n{{"title": "{SECOND}", "abstract": null}}\n'
)

TEXT_FORMATS = {
    "ris": RIS,
    "medline": MEDLINE,
    "wos_plain": WOS_PLAIN,
    "wos_tab": WOS_TAB,
    "endnote_tagged": ENDNOTE_TAGGED,
    "ovid": OVID,
    "ovid_labelled": OVID_LABELLED,
    "eric": ERIC,
    "cochrane": COCHRANE,
    "refworks": REFWORKS,
    "noteexpress": NOTEEXPRESS,
    "pubmed_abstracts": PUBMED_ABSTRACTS,
    "ebsco_xml": EBSCO_XML,
    "pubmed_xml": PUBMED_XML,
    "endnote_xml": ENDNOTE_XML,
    "bibtex": BIBTEX,
    "csv": delimited(),
    "jsonl": JSONL,
}


def ris(*lines):
    """One record with these tagged lines."""
    return "\n".join(["TY  - JOUR", *lines, "ER  - ", ""])
