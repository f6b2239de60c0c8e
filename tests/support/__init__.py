"""What the tests share: stacks and servers to call, and the engines behind them."""
