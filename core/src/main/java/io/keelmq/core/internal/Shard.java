package io.keelmq.core.internal;

import io.keelmq.core.internal.pop.PopService;
import io.keelmq.core.internal.pull.PullService;
import io.keelmq.core.internal.send.SendBatch;
import io.keelmq.core.internal.send.SendService;

/**
 * Holds the part of the core that belongs to one event loop: sends, pulls and pops. Only that loop may use it, so these
 * paths need no locks. All protocols on the loop share it, and so share each write to the CommitLog.
 */
public final class Shard {
    private final SendBatch batch;
    private final SendService sends;
    private final PullService pulls;
    private final PopService pops;

    Shard(SendBatch batch, SendService sends, PullService pulls, PopService pops) {
        this.batch = batch;
        this.sends = sends;
        this.pulls = pulls;
        this.pops = pops;
    }

    public SendService sends() {
        return sends;
    }

    public PullService pulls() {
        return pulls;
    }

    public PopService pops() {
        return pops;
    }

    /** Whether so much is staged that waiting for the sends of other connections would gain little. */
    public boolean hasLargeBatch() {
        return batch.isLarge();
    }

    /** Appends the staged sends. The loop calls it when its turn ends, and a front end before a request that must see them. */
    public void appendStagedSends() {
        batch.append();
    }

    /**
     * Appends the staged sends that a transaction's commit must not overtake. Half messages have no place in their queue
     * yet, so those that arrive between commits still share a write.
     */
    public void appendSendsBeforeCommit() {
        batch.appendUnlessAllDeferred();
    }
}
