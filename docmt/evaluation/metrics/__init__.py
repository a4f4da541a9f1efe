"""Metrics, each as statistics per segment."""
