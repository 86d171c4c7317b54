"""How much litscreen reads. Each limit lies well above what a database exports."""

MAX_FILE_BYTES = 512 * 2**20
"""After unpacking, for gzip files, workbooks and all the files of an archive together."""
MAX_FILES_PER_ARCHIVE = 1_000
MAX_RECORD_CHARACTERS = 5_000_000
MAX_RECORDS_PER_FILE = 500_000
MAX_COLUMNS = 2_000
MAX_JSON_DEPTH = 50
