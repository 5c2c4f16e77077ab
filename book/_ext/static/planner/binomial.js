// The functions of the laws that neither JavaScript nor Vega has.

const NEGLIGIBLE = 1e-19;

// The chance of more than k events in n trials of chance p. Each term follows from its neighbour,
// outwards from the largest, since a binomial coefficient would overflow.
function binomial_tail(n, k, p) {
  if (!Number.isFinite(n + k + p)) return NaN;
  if (k >= n || p <= 0) return 0;
  if (p >= 1) return 1;
  const mode = Math.min(n, Math.floor((n + 1) * p));
  const deviation = Math.sqrt(n * p * (1 - p));
  if (Math.abs(k - mode) > 45 * deviation + 1000) return Number(k < mode); // beyond a float's reach
  if (deviation > 1e5 || n > Number.MAX_SAFE_INTEGER) return NaN; // too many terms to add
  const odds = p / (1 - p);
  const sums = [0, 0]; // up to k, and above it
  const least = () => Math.max(1e-300, NEGLIGIBLE * sums[1]); // the tail counts however small it is
  for (let i = mode, term = 1; term > least(); term *= ((n - i) / (i + 1)) * odds, i++) sums[Number(i > k)] += term;
  for (let i = mode, term = 1; (term *= i / (n - i + 1) / odds) > NEGLIGIBLE; i--) sums[Number(i - 1 > k)] += term;
  return sums[1] / (sums[0] + sums[1]);
}

// The fewest spares with which n units, each down with chance p, are short no more than a risk.
// The units that are down before n are up follow a negative binomial, whose terms are found likewise.
function fewest_spares(n, p, risk) {
  if (!(Number.isFinite(n + risk) && p < 1) || Math.sqrt(n * p) / (1 - p) > 1e5) return NaN;
  let spares = Math.floor(((n - 1) * p) / (1 - p));
  let [term, total] = [1, 1];
  for (let k = spares, below = 1; k > 0 && (below *= k / (n + k - 1) / p) > NEGLIGIBLE; k--) total += below;
  for (; term > NEGLIGIBLE * risk; spares++) total += term *= ((n + spares) * p) / (spares + 1);
  // Now take spares away again, for as long as the tail allows.
  for (let tail = term; spares > 0 && tail <= risk * total * (1 + 1e-9); tail += term) term *= spares / (n + --spares) / p;
  return p > 0 ? spares : 0;
}
