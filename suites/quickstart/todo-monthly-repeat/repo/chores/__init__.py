from .todo import TodoList

__all__ = ["TodoList"]
