export { Departures } from './departures';
export { type KeySurvey, MAX_TOP_KEYS, Surveyor, type TtlBucket } from './survey';
export { WhatIfBudget } from './what-if/budget';
export { type Prediction, WhatIf, type WhatIfPoint } from './what-if/what-if';
