package io.keelmq.client;

import io.keelmq.client.internal.send.SendReceipt;
import java.util.Optional;

/** Exposes a broker's acknowledgement of one message as a {@link SendResult}. */
record DefaultSendResult(SendReceipt receipt) implements SendResult {
    @Override
    public QueueId queue() {
        return QueueId.of(receipt.target().key());
    }

    @Override
    public boolean isConfirmed() {
        return receipt.confirmed();
    }

    @Override
    public String id() {
        return receipt.id();
    }

    @Override
    public String offsetId() {
        return receipt.offsetId();
    }

    @Override
    public long offset() {
        return receipt.offset();
    }

    @Override
    public boolean isOnDisk() {
        return receipt.isOnDisk();
    }

    @Override
    public Optional<String> recallHandle() {
        return receipt.recallHandle();
    }

    @Override
    public String toString() {
        return receipt.toString();
    }
}
