package io.keelmq.store.internal.read;

import java.util.List;

/**
 * The records found, newest first.
 *
 * @param truncated whether more match than the limits allowed
 */
public record KeyResult(List<byte[]> records, boolean truncated, long indexedTimeMillis, long indexedPosition) {}
