import type { Documents, ReportFault, Services } from '@ebbcache/api';

/** What all transports share, so that they answer alike. */
export interface Api {
  services: Services;
  documents: Documents;
  reportFault: ReportFault;
}
