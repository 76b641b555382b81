package io.keelmq.store.internal.pending;

import io.keelmq.commitlog.internal.WriterRanges;
import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.RecordLink;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.state.BrokerState;
import io.keelmq.store.internal.state.DispatchHandler;
import io.keelmq.store.internal.state.LeaseBlock;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import io.keelmq.store.internal.state.StateChange;
import io.keelmq.store.internal.support.WakeUpSignal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Updates the {@link PendingIndex} from dispatched records: adds each pending record, and removes those that later
 * records settle. It must run before {@link BrokerState}, which applies the offset changes that it checks.
 */
public final class PendingIndexBuilder implements DispatchHandler {
    /** How far ahead the timer looks. It must be woken for a record that is due sooner. */
    public static final long LOOK_AHEAD_MILLIS = 1000;

    private final PendingIndex pendingIndex;
    private final BrokerState state;
    private final WriterRanges writerRanges;
    private final WakeUpSignal timerSignal;
    private final Set<Long> invalid = new LinkedHashSet<>();
    private final List<StateChange.StartLeases> invalidPops = new ArrayList<>();
    private boolean replaying = true;
    private boolean wakeTimer;

    public PendingIndexBuilder(
            PendingIndex pendingIndex, BrokerState state, WriterRanges writerRanges, WakeUpSignal timerSignal) {
        this.pendingIndex = pendingIndex;
        this.state = state;
        this.writerRanges = writerRanges;
        this.timerSignal = timerSignal;
    }

    @Override
    public void apply(RecordView message) {
        long settled = RecordLink.settledIdOf(message.link());
        boolean isPending = message.topic().equals(Names.PENDING_TOPIC);
        if ((settled == RecordLink.NO_PENDING_ID && !isPending)
                || writerRanges.isWrittenByRocketMq(message.position())) {
            return;
        }
        if (settled != RecordLink.NO_PENDING_ID) {
            pendingIndex.settle(settled);
        }
        StateChange.AdvanceOffset advance = PendingRecord.advanceOf(message);
        if (isPending && (advance == null || state.allows(advance))) {
            long dueMillis = PendingRecord.dueOf(message);
            pendingIndex.open(PendingRecord.idOf(message), dueMillis, message.size());
            wakeTimer |= dueMillis <= message.storeTimeMillis() + LOOK_AHEAD_MILLIS;
        } else if (isPending && replaying) {
            invalid.add(PendingRecord.idOf(message));
        }
    }

    /**
     * Ends the replay, and returns changes that end the records and leases whose offset change did not apply. Without them, a
     * rebuild would treat them as valid once the offset's record has expired.
     */
    public List<StateChange> settleInvalid() {
        replaying = false;
        List<StateChange> changes = new ArrayList<>();
        invalid.forEach(pendingId -> changes.add(new StateChange.Settle(pendingId)));
        for (StateChange.StartLeases pop : invalidPops) {
            OffsetKey key = pop.advance().key();
            for (LeaseBlock block : pop.blocks()) {
                long notLeased = block.offsets() & ~state.delivery().leases().offsetsAround(key, block.firstOffset());
                changes.add(new StateChange.EndLeases(key, block.firstOffset(), notLeased));
            }
        }
        invalid.clear();
        invalidPops.clear();
        return changes;
    }

    @Override
    public void apply(StateChange change, long position) {
        if (change instanceof StateChange.Settle settle) {
            pendingIndex.settle(settle.pendingId());
            invalid.remove(settle.pendingId());
        } else if (change instanceof StateChange.StartLeases pop && replaying && !state.allows(pop.advance())) {
            invalidPops.add(pop);
        } else if (change instanceof StateChange.DeleteTopic delete
                && delete.topic().equals(Names.PENDING_TOPIC)) {
            pendingIndex.clear();
        }
    }

    @Override
    public void endRound() {
        if (wakeTimer) {
            wakeTimer = false;
            timerSignal.raise();
        }
    }
}
