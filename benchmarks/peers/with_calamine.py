"""Only reads a workbook's first sheet into Python. Usage: with_calamine.py INPUT"""

import sys

from python_calamine import load_workbook

print(len(load_workbook(sys.argv[1]).get_sheet_by_index(0, load_merged_cells=False).to_python()))
