export { type KeySurvey, MAX_TOP_KEYS, Surveyor, type TtlBucket } from './survey';
