package io.keelmq.client.internal.connection;

import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.frame.Frame;

/** Reports that a broker or name server responded with an error code. */
public final class ErrorResponseException extends ClientException {
    private static final long serialVersionUID = 1;

    private final int code;

    /** The message reads "could not ACTION". */
    public ErrorResponseException(String action, Frame response) {
        super(response.describeError(action));
        code = response.code();
    }

    /** A broker also uses these two codes when a write or flush has failed partway. */
    @Override
    public boolean mayHaveStored() {
        return code == ResponseCode.SYSTEM_ERROR || code == ResponseCode.SERVICE_NOT_AVAILABLE;
    }

    public int code() {
        return code;
    }

    @Override
    public boolean isTemporary() {
        return code == ResponseCode.SYSTEM_BUSY
                || code == ResponseCode.TOO_MANY_POPS
                || code == ResponseCode.SERVICE_NOT_AVAILABLE;
    }
}
