"""The numeric layer: spiked models, polynomial families, their evaluation, and every recovery method.

Names load on first use, so importing the package costs almost nothing; `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
