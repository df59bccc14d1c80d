-- The logarithm of the number of ways to choose `k` of `n` things.
CREATE MACRO log_choices(n, k) AS lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
