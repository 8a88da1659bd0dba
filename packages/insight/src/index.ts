export { advise } from './advice/advise';
export { type Counts, type Evidence, FINDING_CODES, type Finding, SEVERITIES } from './advice/evidence';
export { COST_RECORD_BYTES, COST_SET_BYTES, type CostPage, CostRecord, type TimeSpan } from './costs/cost-record';
export {
  type CostReport,
  type CostTotals,
  type KnownCost,
  MAX_COSTS_PER_REPORT,
} from './costs/cost-report';
export { countMiss, type DepartureHorizon, DepartureRecord, type MissesByCause } from './departure-record';
export type { Departure } from './departure-ring';
export { Departures } from './departures';
export { type ForecastStep, forecastExpiries } from './forecast';
export {
  decodeMessage,
  encodeMessage,
  type HandoverMessage,
  type NodeMessage,
  type SentMessage,
} from './node-message';
export type { Amounts } from './prefixes/counts';
export { type Family, familiesSeen, MAX_FAMILIES } from './prefixes/families';
export { KeyspacePrefixes } from './prefixes/keyspace-prefixes';
export { missAfter, PREFIXES_PER_PERIOD, PrefixTraffic, type RecentTraffic, USES } from './prefixes/prefix-traffic';
export { type PrefixRow, PrefixTree } from './prefixes/prefix-tree';
export { type KeySurvey, MAX_TOP_KEYS, Surveyor, type TtlBucket } from './survey';
export { WhatIfBudget } from './what-if/budget';
export { KeyspaceWhatIf } from './what-if/keyspace-what-if';
export { type SharedCache, SharedWhatIf } from './what-if/shared-what-if';
export {
  type Action,
  emptyReport,
  MAX_SIGHTINGS_PER_REPORT,
  type TrafficReport,
} from './what-if/traffic-report';
export type { CostOutcome, CostWeighing, Prediction, WhatIfPoint } from './what-if/what-if';
