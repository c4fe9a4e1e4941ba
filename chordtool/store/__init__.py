"""The HDF5 store. The only user of h5py."""
