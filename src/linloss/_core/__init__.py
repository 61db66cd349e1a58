"""The compiled core: it turns a batch of rows into totals that merge. The loop is in loop.pxi."""

from linloss._core._driver import N_COPIES as N_COPIES
from linloss._core._driver import TILE_ROWS as TILE_ROWS
from linloss._core._driver import Adding as Adding
from linloss._core._driver import Batch as Batch
from linloss._core._driver import Job as Job
from linloss._core._driver import Numbering as Numbering
from linloss._core._driver import Totals as Totals
from linloss._core._driver import add_to_records as add_to_records
from linloss._core._driver import back_substitute as back_substitute
from linloss._core._driver import centred_sums as centred_sums
from linloss._core._driver import count_sums as count_sums
from linloss._core._driver import deal_folds as deal_folds
from linloss._core._driver import factor_within_levels as factor_within_levels
from linloss._core._driver import floats_from_list as floats_from_list
from linloss._core._driver import padded as padded
from linloss._core._driver import reads_in_place as reads_in_place
from linloss._core._driver import shortcut as shortcut
from linloss._core._driver import summary_totals as summary_totals
from linloss._core._driver import translate as translate
from linloss._core._driver import vector_lengths as vector_lengths
