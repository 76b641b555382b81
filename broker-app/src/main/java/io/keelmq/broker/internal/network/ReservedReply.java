package io.keelmq.broker.internal.network;

import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.store.internal.delivery.ResponseBudget;

/**
 * A reply whose share of {@code maxUnsentBytes} is reserved before the work is done, so that it is never refused for its
 * size afterwards. The worker reserves; once it has finished, the event loop sends and closes.
 */
public final class ReservedReply implements ResponseBudget, AutoCloseable {
    private final Reply reply;
    private final UnsentAnswers unsent;
    private int reservedBytes;

    public ReservedReply(Reply reply) {
        this.reply = reply;
        unsent = reply.connection().loop().unsent();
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

    public void send(Frame response) {
        reply.connection().writeWhateverTheSize(response.opaque(reply.opaque()));
    }

    @Override
    public void close() {
        unsent.release(reservedBytes);
        reservedBytes = 0;
    }
}
