from .cart import Cart, Coupon

__all__ = ["Cart", "Coupon"]
