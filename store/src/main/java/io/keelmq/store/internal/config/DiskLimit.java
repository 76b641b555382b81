package io.keelmq.store.internal.config;

/**
 * Defines when the disk counts as full and sends are refused: when both limits are passed.
 *
 * @param usedPercent {@code diskSpaceWarningLevelRatio}
 * @param freeBytes with this much free the percentage is ignored, as a tenth of a large disk is plenty
 */
public record DiskLimit(int usedPercent, long freeBytes) {
    public static final DiskLimit DEFAULT = new DiskLimit(90, 256L << 20);
}
