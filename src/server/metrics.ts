// No label names a repository, so any token may read these.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { VERSION } from '../system/bundle.ts';

export interface Metrics {
  registry: Registry;
  requests: Histogram<'method' | 'route' | 'status'>;
  inFlight: Gauge;
  prunedRuns: Counter;
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  new Gauge({ registers, name: 'thresher_build_info', help: 'The release', labelNames: ['version'] }).set(
    { version: VERSION },
    1,
  );
  return {
    registry,
    requests: new Histogram({
      registers,
      name: 'thresher_http_request_duration_seconds',
      help: 'The time to answer a request',
      labelNames: ['method', 'route', 'status'],
    }),
    inFlight: new Gauge({
      registers,
      name: 'thresher_http_requests_in_flight',
      help: 'The requests being served',
    }),
    prunedRuns: new Counter({
      registers,
      name: 'thresher_pruned_runs_total',
      help: 'The runs that retention dropped',
    }),
  };
}
