package io.keelmq.client.internal.produce;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.protocol.internal.ResponseCode;

/**
 * Decides from a failed send attempt whether its messages are retried, and whether the route is stale.
 *
 * @param code the broker's response code, or {@link #NO_CODE}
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

    /** Returns whether to retry the message, and records the failure in it. */
    boolean allowsRetry(PendingSend message, int batchSize) {
        message.lastFailure = cause;
        message.mayBeStored |= mayHaveStored;
        if (code == ResponseCode.MESSAGE_ILLEGAL) { // halving the batch isolates the illegal message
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
