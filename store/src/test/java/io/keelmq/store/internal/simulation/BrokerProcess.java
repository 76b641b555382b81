package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Represents one simulated broker process with an open store, and checks the failures of the calls made to it. */
final class BrokerProcess {
    interface Call {
        void run() throws IOException;
    }

    final MessageStore store;
    final StoreConfig config;
    final SimulatedMachine machine;
    final FaultPlan faults;
    final StoreModel model;
    final SeededRandom random;

    /** Whether the disk has been short of space since the store last checked. */
    boolean mayBeFull;

    /** The sends that are waiting for the search for their duplicate. */
    int duplicateSearches;

    private Throwable brokenInCallback;

    BrokerProcess(MessageStore store, StoreConfig config, SimulatedDisk disk, StoreModel model) {
        this.store = store;
        this.config = config;
        this.machine = disk.machine;
        this.faults = disk.faults;
        this.model = model;
        this.random = machine.random;
        this.mayBeFull = machine.space.isScarce();
    }

    /** Returns whether the call succeeded. */
    boolean attempt(Call call) {
        try {
            call.run();
            faults.requireAlive();
            return true;
        } catch (IOException e) {
            faults.requireAlive();
            faults.requireDiskFault(e);
            return false;
        }
    }

    /** Passes on a response as soon as it arrives, unless the process has crashed by then. */
    <T> void onResponse(CompletableFuture<T> response, BiConsumer<T, Throwable> receiver) {
        var unused = response.whenComplete((value, failure) -> {
            try {
                if (!faults.isDead()) {
                    receiver.accept(value, failure);
                }
            } catch (RuntimeException | AssertionError e) {
                brokenInCallback = e;
            }
        });
    }

    /** A future swallows what its callbacks throw. */
    void rethrowFromCallbacks() {
        if (brokenInCallback != null) {
            throw new Violation(brokenInCallback.getMessage(), brokenInCallback);
        }
    }

    /** Picks a topic, mostly the first, so that one queue gets long. Returns null if it does not exist. */
    Topic anyTopic() {
        return store.metadata().topic(anyTopicName());
    }

    String anyTopicName() {
        return random.percent(50) ? StoreModel.TOPICS.get(0) : random.pick(StoreModel.TOPICS);
    }

    QueueModel anyQueueOf(Topic topic) {
        int id = random.percent(50) ? 0 : random.below(topic.config().queues());
        return model.incarnationOf(topic.config()).queues.get(id);
    }
}
