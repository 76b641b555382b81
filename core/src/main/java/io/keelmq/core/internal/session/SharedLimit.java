package io.keelmq.core.internal.session;

import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits an amount that all connections share, such as the number of held pulls. Once it is used up, a further quarter
 * is kept for connections that have taken little, so that a few cannot shut out the rest. Thread-safe.
 */
public final class SharedLimit {
    private static final int LITTLE_SHARES = 256;

    private final long total;
    private final long perConnection;
    private final String refusal;
    private final Map<ClientConnection, Long> taken = new HashMap<>();
    private long used;

    /** {@code refusal} is the error message, and names the settings. */
    public SharedLimit(long total, long perConnection, String refusal) {
        this.total = total;
        this.perConnection = perConnection;
        this.refusal = refusal;
    }

    /**
     * Takes more or, with a negative amount, gives some back. If it throws {@link BrokerException}, it has taken
     * nothing.
     */
    public synchronized void add(ClientConnection connection, long amount) {
        long own = taken.getOrDefault(connection, 0L) + amount;
        long most = own <= total / LITTLE_SHARES ? total + total / 4 : total;
        if (amount > 0 && (own > perConnection || used + amount > most)) {
            throw new BrokerException(Status.BUSY, refusal);
        }
        used += amount;
        if (own == 0) {
            taken.remove(connection);
        } else {
            taken.put(connection, own);
        }
    }
}
