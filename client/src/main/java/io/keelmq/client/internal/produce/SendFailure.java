package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import org.jspecify.annotations.Nullable;

/** Reports that a message's send has failed permanently, and whether a broker may have stored the message anyway. */
public final class SendFailure extends ClientException {
    private static final long serialVersionUID = 1;

    private final String messageId;
    private final boolean temporary;
    private final boolean mayHaveStored;

    public SendFailure(
            String messageId, String reason, boolean temporary, boolean mayHaveStored, @Nullable Throwable cause) {
        super(reason + (mayHaveStored ? "; the message may have been stored" : "; the message was not stored"), cause);
        this.messageId = messageId;
        this.temporary = temporary;
        this.mayHaveStored = mayHaveStored;
    }

    public String messageId() {
        return messageId;
    }

    @Override
    public boolean isTemporary() {
        return temporary;
    }

    @Override
    public boolean mayHaveStored() {
        return mayHaveStored;
    }
}
