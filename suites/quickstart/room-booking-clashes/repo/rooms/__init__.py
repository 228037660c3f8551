from .diary import Clash, Diary

__all__ = ["Clash", "Diary"]
