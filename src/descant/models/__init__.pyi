from .contract import Convergence, Estimate, Fitted
from .fitting import fit
from .registry import Model, all_models, find

__all__ = ["Convergence", "Estimate", "Fitted", "Model", "all_models", "find", "fit"]
