package io.keelmq.core.internal.session;

import io.keelmq.store.internal.delivery.ResponseBudget;

/**
 * Reserves memory for a response before the work behind it is done. A pop needs this: once its messages are leased, its
 * response must not be refused for its size. Closing it returns the memory.
 */
public interface ResponseReservation extends ResponseBudget, AutoCloseable {
    @Override
    void close();
}
