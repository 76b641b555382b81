package io.keelmq.core.internal.cluster;

/** Reports that a replica set has rejected an operator's request. The message gives the operator the reason. */
public final class ChangeRejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ChangeRejectedException(String reason) {
        super(reason);
    }
}
