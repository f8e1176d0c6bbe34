import type { Image } from '../engine/images.ts';
import { locked } from '../images/locked.ts';
import { pulledImage } from '../images/pulled.ts';
import type { ServiceConfig } from '../project/tables/services.ts';
import type { ConnectedSession } from '../session/connect.ts';
import { postgresImage } from './postgres.ts';

export function serviceImage(session: ConnectedSession, service: ServiceConfig): Promise<Image> {
  if ('postgres' in service) return postgresImage(session, service);
  const digest = locked(session.lock, 'images', service.image);
  return pulledImage(session, { name: service.image, digest, platform: service.platform });
}
