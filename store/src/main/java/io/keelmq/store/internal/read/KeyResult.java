package io.keelmq.store.internal.read;

import java.util.List;

/**
 * Holds the records that a search by key found, newest first.
 *
 * @param truncated whether more records match than the limits allowed
 */
public record KeyResult(List<byte[]> records, boolean truncated, long indexedTimeMillis, long indexedPosition) {}
