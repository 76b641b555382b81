package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.protocol.internal.ResponseCode;

/**
 * What a failed attempt says about its messages.
 *
 * @param code the broker's, or {@link #NO_CODE}
 */
record SendRetryPolicy(ClientException cause, int code, boolean mayHaveStored) {
    private static final int NO_CODE = -1;

    static SendRetryPolicy of(ClientException cause) {
        return new SendRetryPolicy(
                cause,
                cause instanceof ErrorResponseException refused ? refused.code() : NO_CODE,
                cause.mayHaveStored());
    }

    /** The topic may have been deleted, made read-only or given fewer queues. */
    boolean indicatesStaleRoute() {
        return code == ResponseCode.NO_SUCH_TOPIC
                || code == ResponseCode.NO_PERMISSION
                || code == ResponseCode.INVALID_PARAMETER;
    }

    /** Notes the fault in the message, too. */
    boolean allowsRetry(PendingSend message, int batchSize) {
        message.lastFailure = cause;
        message.mayBeStored |= mayHaveStored;
        if (code == ResponseCode.MESSAGE_ILLEGAL) { // halving finds the one that is to blame
            message.maxBatch = Math.max(1, batchSize / 2);
            return batchSize > 1;
        }
        if (indicatesStaleRoute()) {
            boolean first = !message.rerouted;
            message.rerouted = true;
            return first;
        }
        return cause.isTemporary() && !(message.mode == PendingSend.Mode.ONE_WAY && mayHaveStored);
    }
}
