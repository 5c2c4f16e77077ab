"""The simulations that test the laws. They share no formula with them."""
