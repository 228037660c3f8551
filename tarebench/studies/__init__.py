"""The kinds of study that `run` can carry out."""

from tarebench.core.kinds import Kinds
from tarebench.studies.base import Report, Study

STUDIES: Kinds[Study] = Kinds(
    "studies",
    benchmark="tarebench.studies.benchmark:Benchmark",
    calibration="tarebench.studies.calibration:Calibration",
    controls="tarebench.studies.controls:Controls",
    coupled_calibration="tarebench.studies.coupled_calibration:CoupledCalibration",
    holdout_montecarlo="tarebench.holdout.montecarlo.study:HoldoutMonteCarlo",
    replay="tarebench.studies.estimates.replay:Replay",
    equivalence="tarebench.studies.equivalence.study:Equivalence",
    migration_table="tarebench.studies.equivalence.imported:MigrationTable",
    table="tarebench.studies.table:TableStudy",
)

__all__ = ["STUDIES", "Report", "Study"]
