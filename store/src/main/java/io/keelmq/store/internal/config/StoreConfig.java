package io.keelmq.store.internal.config;

import io.keelmq.message.internal.Host;
import java.nio.file.Path;

/**
 * Holds all settings that a store is opened with.
 *
 * @param logDirectory {@code commitlog} under the root, unless {@code storePathCommitLog} is set
 * @param storeHost the advertised address, which goes into records and offset message ids
 */
public record StoreConfig(
        Path root,
        Path logDirectory,
        Host storeHost,
        FileSizes sizes,
        FlushPolicy flush,
        RetentionPolicy retention,
        DiskLimit diskLimit,
        DeliveryPolicy delivery) {

    public static StoreConfig defaults(Path root) {
        return new StoreConfig(
                root,
                root.resolve("commitlog"),
                Host.NONE,
                FileSizes.DEFAULT,
                FlushPolicy.DEFAULT,
                RetentionPolicy.DEFAULT,
                DiskLimit.DEFAULT,
                DeliveryPolicy.DEFAULT);
    }

    public StoreConfig with(Host value) {
        return new StoreConfig(root, logDirectory, value, sizes, flush, retention, diskLimit, delivery);
    }

    public StoreConfig with(FileSizes value) {
        return new StoreConfig(root, logDirectory, storeHost, value, flush, retention, diskLimit, delivery);
    }

    public StoreConfig with(FlushPolicy value) {
        return new StoreConfig(root, logDirectory, storeHost, sizes, value, retention, diskLimit, delivery);
    }

    public StoreConfig with(RetentionPolicy value) {
        return new StoreConfig(root, logDirectory, storeHost, sizes, flush, value, diskLimit, delivery);
    }

    public StoreConfig with(DiskLimit value) {
        return new StoreConfig(root, logDirectory, storeHost, sizes, flush, retention, value, delivery);
    }

    public StoreConfig with(DeliveryPolicy value) {
        return new StoreConfig(root, logDirectory, storeHost, sizes, flush, retention, diskLimit, value);
    }
}
