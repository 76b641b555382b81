package io.keelmq.transport.internal;

import io.keelmq.core.internal.session.ResponseReservation;

/** Reserves a share of {@code maxUnsentBytes} for one response. A worker thread reserves; the event loop closes it afterwards. */
final class UnsentReservation implements ResponseReservation {
    private final UnsentBytes unsent;
    private int reservedBytes;

    UnsentReservation(UnsentBytes unsent) {
        this.unsent = unsent;
    }

    @Override
    public int availableBytes() {
        return unsent.availableTo(reservedBytes);
    }

    @Override
    public boolean tryReserve(int bytes) {
        boolean reserved = unsent.tryReserve(reservedBytes, bytes);
        reservedBytes += reserved ? bytes : 0;
        return reserved;
    }

    @Override
    public void close() {
        unsent.release(reservedBytes);
        reservedBytes = 0;
    }
}
