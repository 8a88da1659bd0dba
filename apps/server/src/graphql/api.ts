import type { Documents, ReportFault, Services } from '@ebbcache/api';
import type { Authenticate } from '../admin-token';

/** What all transports share, so that they answer alike. */
export interface Api {
  services: Services;
  documents: Documents;
  authenticate: Authenticate;
  reportFault: ReportFault;
}
