import type { Documents, Services } from '@ebbcache/api';
import type { Admissions } from '../http/admissions';
import type { Metrics } from '../http/metrics';

/** What all transports share, so that they answer alike. */
export interface Api {
  services: Services;
  documents: Documents;
  admissions: Admissions;
  metrics: Metrics;
}
