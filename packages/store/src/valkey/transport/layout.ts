import { type Endpoint, parseEndpoint } from '../address';
import { asList, asTexts, type Reply } from './call';
import type { Info } from './info';
import { SLOT_COUNT } from './slots';

/** A primary, its replicas and its slots. A primary that has just joined has none. */
export interface ShardLayout {
  primary: Endpoint;
  replicas: Endpoint[];
  /** Both ends count. */
  slotRanges: [first: number, last: number][];
}

/** `cluster-preferred-endpoint-type`. Under the last, each node is reached at the host of the one that was asked. */
export type EndpointType = 'ip' | 'hostname' | 'unknown-endpoint';

/** Only CLUSTER SLOTS shows it without CONFIG: a node's preferred address comes first, and the others in a map. */
export function asEndpointType(slots: Reply): EndpointType {
  const [firstRange] = asList(slots);
  if (!firstRange) return 'ip';
  const [preferred, , , others] = asList(asList(firstRange)[2]);
  if (preferred === null) return 'unknown-endpoint';
  return asTexts(others ?? []).some((text, index) => index % 2 === 0 && text === 'ip') ? 'hostname' : 'ip';
}

/** A server outside a Cluster is one shard with every slot. */
export function standaloneLayout(primary: Endpoint, info: Info): ShardLayout[] {
  const replicas = Array.from({ length: info.number('connected_slaves') }, (_, index) => ({
    host: info.part(`slave${index}`, 'ip') ?? '',
    port: info.count(`slave${index}`, 'port'),
  }));
  return [{ primary, replicas: replicas.filter(({ port }) => port > 0), slotRanges: [[0, SLOT_COUNT - 1]] }];
}

/** Reads CLUSTER NODES which, unlike CLUSTER SLOTS, also lists the nodes that hold nothing yet. */
export function clusterLayout(text: string, writerHost: string, preferred: EndpointType): ShardLayout[] {
  const members = text
    .trim()
    .split('\n')
    .map((line) => readMember(line, writerHost, preferred))
    .filter(({ flags }) => !flags.includes('handshake'));
  // Without an address a node cannot be reached, but its slots must still count as a shard that is down.
  const isListed = ({ flags, slotRanges }: (typeof members)[number]): boolean =>
    slotRanges.length > 0 || !(flags.includes('noaddr') || flags.includes('fail'));
  const listed = members.filter(isListed);
  return listed
    .filter(({ flags }) => flags.includes('master'))
    .map(({ id, endpoint, slotRanges }) => ({
      primary: endpoint,
      replicas: listed.filter(({ primaryId }) => primaryId === id).map((replica) => replica.endpoint),
      slotRanges,
    }));
}

function readMember(line: string, writerHost: string, preferred: EndpointType) {
  const [id, address, flags, primaryId, , , , , ...slots] = line.trim().split(' ');
  const [ports, hostname] = address.split(',');
  const { host, port } = parseEndpoint(ports.split('@')[0], writerHost);
  const slotRanges = slots
    // A slot in brackets is on its way between nodes, and is listed with its owner too.
    .filter((range) => !range.startsWith('['))
    .map((range): [number, number] => {
      const [first, last = first] = range.split('-').map(Number);
      return [first, last];
    });
  const hosts = { ip: host, hostname: hostname || host, 'unknown-endpoint': writerHost };
  return { id, endpoint: { host: hosts[preferred], port, hostname }, flags: flags.split(','), primaryId, slotRanges };
}
