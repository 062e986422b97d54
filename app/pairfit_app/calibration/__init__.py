"""The device, how loud it is, and how loud it may be."""
