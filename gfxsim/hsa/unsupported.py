"""The HSA functions that HIP imports and the software GPU lacks. Each returns an error."""

UNSUPPORTED = {
    "images and samplers": (
        "hsa_amd_image_create",
        "hsa_ext_image_create",
        "hsa_ext_image_create_with_layout",
        "hsa_ext_image_data_get_info",
        "hsa_ext_image_destroy",
        "hsa_ext_image_export",
        "hsa_ext_image_import",
        "hsa_ext_sampler_create",
        "hsa_ext_sampler_create_v2",
        "hsa_ext_sampler_destroy",
    ),
    "sharing memory with other processes or with graphics": (
        "hsa_amd_interop_map_buffer",
        "hsa_amd_interop_unmap_buffer",
        "hsa_amd_ipc_memory_attach",
        "hsa_amd_ipc_memory_create",
        "hsa_amd_ipc_memory_detach",
        "hsa_amd_portable_export_dmabuf",
    ),
    "migrating pages": (
        "hsa_amd_svm_attributes_get",
        "hsa_amd_svm_attributes_set",
        "hsa_amd_svm_prefetch_async",
    ),
    "virtual memory management": (
        "hsa_amd_vmem_address_free",
        "hsa_amd_vmem_address_reserve",
        "hsa_amd_vmem_export_shareable_handle",
        "hsa_amd_vmem_get_access",
        "hsa_amd_vmem_handle_create",
        "hsa_amd_vmem_handle_release",
        "hsa_amd_vmem_import_shareable_handle",
        "hsa_amd_vmem_map",
        "hsa_amd_vmem_set_access",
        "hsa_amd_vmem_unmap",
    ),
    "the memory model of an APU": (
        "hsa_amd_coherency_set_type",
        "hsa_memory_deregister",
        "hsa_memory_register",
    ),
    "compute-unit masks": ("hsa_amd_queue_cu_set_mask",),
    "ROCr's log": ("hsa_amd_enable_logging",),
}
