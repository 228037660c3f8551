from .errors import Shortage
from .stock import Stock

__all__ = ["Shortage", "Stock"]
