export { advise } from './advice/advise';
export { type Counts, type Evidence, FINDING_CODES, type Finding, SEVERITIES } from './advice/evidence';
export { Departures } from './departures';
export { type ForecastStep, forecastExpiries } from './forecast';
export { type KeySurvey, MAX_TOP_KEYS, Surveyor, type TtlBucket } from './survey';
export { WhatIfBudget } from './what-if/budget';
export { type Prediction, WhatIf, type WhatIfPoint } from './what-if/what-if';
