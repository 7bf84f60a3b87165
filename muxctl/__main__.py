from muxctl.launching import launch

launch()
