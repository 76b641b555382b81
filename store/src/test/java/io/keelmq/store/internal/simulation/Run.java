package io.keelmq.store.internal.simulation;

import io.keelmq.store.internal.MessageStore;
import io.keelmq.store.internal.config.StoreConfig;
import io.keelmq.store.internal.state.Topic;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** One process, from the moment that its store is open: what all who use it share. */
final class Run {
    interface Call {
        void run() throws IOException;
    }

    final MessageStore store;
    final StoreConfig config;
    final Machine machine;
    final Faults faults;
    final Model model;
    final Dice dice;

    /** Whether the disk has been short of space since the store last looked. */
    boolean mayBeFull;

    private Throwable brokenInCallback;

    Run(MessageStore store, StoreConfig config, SimulatedDisk disk, Model model) {
        this.store = store;
        this.config = config;
        this.machine = disk.machine;
        this.faults = disk.faults;
        this.model = model;
        this.dice = machine.dice;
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
            faults.excuse(e);
            return false;
        }
    }

    /** Hands over an answer the moment that it is given, unless the process has died by then. */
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

    /** Mostly the first, so that one queue gets long. Null if the topic does not exist. */
    Topic anyTopic() {
        return store.metadata().topic(anyTopicName());
    }

    String anyTopicName() {
        return dice.percent(50) ? Model.TOPICS.get(0) : dice.pick(Model.TOPICS);
    }

    QueueModel anyQueueOf(Topic topic) {
        int id = dice.percent(50) ? 0 : dice.below(topic.config().queues());
        return model.incarnationOf(topic.config()).queues.get(id);
    }
}
