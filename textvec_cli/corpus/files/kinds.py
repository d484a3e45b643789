"""File names that mark a file as binary, as a backup, or as a description of the data."""

import re

_NOT_TEXT = """
    pdf doc docx odt rtf xls xlsx ods ppt pptx odp epub mobi pages
    png jpg jpeg gif bmp tif tiff webp ico heic psd mp3 wav flac ogg m4a mp4 mov avi mkv webm
    zip tar tgz 7z rar jar whl exe dll so dylib o bin class pyc
    pkl pickle joblib npy h5 hdf5 pt onnx safetensors arrow feather db sqlite ttf otf woff woff2
"""
NOT_TEXT = frozenset(f".{suffix}" for suffix in _NOT_TEXT.split())
OWN_OUTPUT_ENDINGS = (".npz", ".mtx", ".svmlight", ".rows.csv")

#: These are skipped unless a `--glob` pattern has the same ending, since they can be read as text.
DRAWING_ENDINGS = (".svg", ".eps")
BACKUP_ENDINGS = ("~", ".bak", ".backup", ".orig", ".rej", ".swp", ".tmp")

README_OR_LICENSE = r"(?i)(readme|licen[sc]e)(\.\w+)?"
#: What tools write beside a data set.
BOOKKEEPING = r"""(?x)
    (?i: (md5|sha\d*|b2|check)sums? (\.\w+)? | .*\.(cff|dvc|md5|sha\d+|crc|sig) | dvc\.(yaml|lock) )
    | (dataset_infos?|dataset_dict|dataset-metadata|datapackage|croissant)\.json
    | _(common_)?metadata | _(started|committed)_\d+
    """
#: Notes that people write beside a data set. Ordinary words, such as NEWS, match only in capitals.
NOTES = r"""(?x)
    (?i: readme | licen[sc]e | changelog | datasheet | data_?card ) ([-_.].*)?
    | (CHANGES|HISTORY|NEWS|NOTICE|COPYING|COPYRIGHT|AUTHORS|CONTRIBUT\w+|CITATION|MANIFEST|VERSION|TERMS) (\.\w+)?
    """
#: A table that describes the texts beside it.
ABOUT_THE_TEXTS = r"(?i)((.*[-_.])?meta(data)?|labels?|manifest|index|info)\.\w+"

_VOCABULARY = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*("format"\s*:\s*"textvec-vocabulary"|"analyzer"\s*:\s*\{)')


def starts_as_vocabulary(head: bytes) -> bool:
    return _VOCABULARY.match(head) is not None
